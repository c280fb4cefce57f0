from uuid import uuid4

from django.contrib.auth.models import Group
from django.urls import path
from rest_framework.authentication import TokenAuthentication
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView


class BearerToken(TokenAuthentication):
    keyword = "Bearer"


class Insert(APIView):
    authentication_classes = [BearerToken]
    permission_classes = [IsAuthenticated]

    def post(self, request: Request) -> Response:
        row = Group.objects.create(name=f"{request.data['name']}{uuid4()}")
        return Response({"id": row.id}, 201)


urlpatterns = [path("insert", Insert.as_view())]
